#include "Deflate/GzipFile.h"
#include "ITK/Factory.h"
#include "clregBackend.h"
#include "itkMultiThreaderBase.h"
#include "itkNiftiImageIO.h"

#include <random>

namespace clreg
{
namespace
{
/** Has the stock class write a .nii.gz uncompressed beside its place, and deflates that on every thread. With the fit
 * on a GPU, compressing two fields on one core is most of what antsRegistration has left to do. */
class CLNiftiImageIO : public itk::NiftiImageIO
{
public:
  using Superclass = itk::NiftiImageIO;
  using Pointer = itk::SmartPointer<CLNiftiImageIO>;
  itkFactorylessNewMacro(CLNiftiImageIO);

  void
  Write(const void * buffer) override
  {
    const std::filesystem::path target = this->GetFileName();
    if (target.extension() != ".gz" || target.stem().extension() != ".nii")
    {
      Superclass::Write(buffer);
      return;
    }
    const std::filesystem::path plain =
      target.parent_path() / (".clreg-" + std::to_string(std::random_device{}()) + ".nii");
    const std::string refusal = TryToWrite(buffer, plain, target);
    std::error_code   ignored;
    std::filesystem::remove(plain, ignored);
    this->SetFileName(target.string());
    if (!refusal.empty())
    {
      Superclass::Write(buffer);
    }
    LogOperation("CLNiftiImageIO", { refusal.empty() ? Backend::CPU : Backend::ITK, {}, refusal },
                 target.filename().string());
  }

private:
  std::string
  TryToWrite(const void * buffer, const std::filesystem::path & plain, const std::filesystem::path & target)
  try
  {
    constexpr SizeType headerBytes = 352;
    this->SetFileName(plain.string());
    Superclass::Write(buffer);
    if (static_cast<SizeType>(std::filesystem::file_size(plain)) < headerBytes + this->GetImageSizeInBytes())
    {
      return "the disk has no room for the uncompressed file"; // ITK 5.2 does not say so itself.
    }
    const bool isField = this->GetNumberOfComponents() > 1 && this->GetComponentSize() >= sizeof(float);
    GzipFile(plain, target, static_cast<int>(itk::MultiThreaderBase::GetGlobalDefaultNumberOfThreads()), isField);
    return {};
  }
  catch (const std::exception & error)
  {
    return error.what();
  }
};
} // namespace

void
OverrideWriters(DropInFactory & factory)
{
  factory.Override<CLNiftiImageIO>();
}
} // namespace clreg
