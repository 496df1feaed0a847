#include "Bindings.h"

#include <cmath>

namespace clreg::python
{
namespace
{
using Pixels = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu, nb::ndim<5>>;
using Coefficients = nb::ndarray<const double, nb::c_contig, nb::device::cpu, nb::ndim<4>>;
using Array = nb::ndarray<nb::numpy>;

Array
ArrayOver(const std::shared_ptr<const void> & memory, PixelType type, const std::vector<std::int64_t> & sizes)
{
  const std::vector<std::size_t> shape(sizes.begin(), sizes.end());
  const nb::capsule              owner(new std::shared_ptr(memory),
                                       [](void * held) noexcept { delete static_cast<std::shared_ptr<const void> *>(held); });
  return { const_cast<void *>(memory.get()),
           shape.size(),
           shape.data(),
           owner,
           nullptr,
           VisitPixelType(type, [](auto pixel) { return nb::dtype<decltype(pixel)>(); }) };
}

Image
GridOf(int dimension, const Index & size, const MapRows & rows)
{
  Image grid;
  grid.dimension = dimension;
  grid.view.region.size = size;
  grid.view.indexToWorld.rows = rows;
  grid.CheckGrid();
  return grid;
}

// The axes are volume, z, y, x and component.
Image
Borrowing(Image image, const Pixels & pixels, const std::string & type, bool isVector, bool isColour)
{
  image.view.type = Naming("its pixel type", [&] { return Chosen(PixelTypes, type); });
  image.view.components = static_cast<int>(pixels.shape(4));
  image.volumes = static_cast<std::int64_t>(pixels.shape(0));
  image.kind = isColour ? PixelKind::Colour : isVector ? PixelKind::Vector : PixelKind::Scalar;
  if (pixels.nbytes() != image.view.Bytes() * image.volumes)
  {
    throw InputError("does not have the size of its grid");
  }
  image.view.pixels = const_cast<void *>(pixels.data());
  image.pixels = { std::make_shared<Pixels>(pixels), image.view.pixels };
  image.CheckHasFinitePixel();
  return image;
}

Array
PixelsOf(const Image & image)
{
  const Index & size = image.view.region.size;
  return ArrayOver(image.pixels, image.view.type, { image.volumes, size[2], size[1], size[0], image.view.components });
}

void
AddLinear(StoredTransform & transform, const MapRows & rows)
{
  if (!AffineMap{ rows }.IsInvertible())
  {
    throw InputError("a linear transform is singular or not finite");
  }
  transform.chain.emplace_back(AffineMap{ rows });
}

// The axes are component, z, y and x.
void
AddSpline(StoredTransform & transform, const MapRows & rows, const Coefficients & values, int order)
{
  const Index  size{ values.shape_ptr()[3], values.shape_ptr()[2], values.shape_ptr()[1] };
  const Spline spline{ { rows }, size, { std::make_shared<Coefficients>(values), values.data() }, order };
  if (order < 1 || order > 3 || *std::min_element(size.begin(), size.begin() + transform.dimension) <= order ||
      !spline.knotToWorld.IsInvertible() ||
      !std::all_of(values.data(), values.data() + values.size(), [](double value) { return std::isfinite(value); }))
  {
    throw InputError("a B-spline's order is not from 1 to 3, or its grid or coefficients are missing or not finite");
  }
  transform.chain.emplace_back(spline);
}

// Each is its matrix or grid, a spline's coefficients or a field's vectors, and a spline's order.
std::vector<std::tuple<MapRows, std::optional<Array>, int>>
StepsOf(const StoredTransform & transform)
{
  std::vector<std::tuple<MapRows, std::optional<Array>, int>> steps;
  for (const auto & step : transform.chain)
  {
    if (const auto * spline = std::get_if<Spline>(&step))
    {
      const Index & size = spline->size;
      steps.emplace_back(
        spline->knotToWorld.rows,
        ArrayOver(spline->coefficients, PixelType::Float64, { transform.dimension, size[2], size[1], size[0] }),
        spline->order);
    }
    else if (const auto * field = std::get_if<DisplacementField>(&step))
    {
      const ImageView & view = field->vectors;
      const Index &     size = view.region.size;
      steps.emplace_back(
        view.BufferToWorld().rows,
        ArrayOver({ field->owner, view.pixels }, view.type, { size[2], size[1], size[0], view.components }), 0);
    }
    else
    {
      steps.emplace_back(std::get<AffineMap>(step).rows, std::nullopt, 0);
    }
  }
  return steps;
}

} // namespace

void
BindData(nb::module_ & module)
{
  nb::class_<Image>(module, "Image")
    .def(nb::new_(&GridOf))
    .def("borrowing", Borrowing)
    .def("pixels", PixelsOf, nb::rv_policy::reference)
    .def_ro("dimension", &Image::dimension)
    .def_ro("volumes", &Image::volumes)
    .def_static(
      "read", [](const std::string & path) { return ReadSeries(path, Channels::KeepAll); }, Unlocked())
    .def(
      "write", [](const Image & image, const std::string & path) { WriteImage(image, path, 1); }, Unlocked())
    .def_rw("warning", &Image::warning)
    .def_rw("is_placed", &Image::isPlaced)
    .def_prop_rw(
      "holds_labels", [](const Image & image) { return image.meaning.intent == Meaning::Labels; },
      [](Image & image, bool areLabels) { image.meaning.intent = areLabels ? Meaning::Labels : Meaning::None; })
    .def_rw("space_code", &Image::spaceCode)
    .def_prop_ro("is_colour", [](const Image & image) { return image.kind == PixelKind::Colour; })
    .def_prop_rw(
      "has_channels", [](const Image & image) { return image.kind == PixelKind::Channels; },
      [](Image & image, bool hasChannels) { image.kind = hasChannels ? PixelKind::Channels : image.kind; })
    .def_rw("volume_spacing", &Image::volumeSpacing)
    .def_prop_ro("size", [](const Image & image) { return image.view.region.size; })
    .def_prop_ro("rows", [](const Image & image) { return image.view.indexToWorld.rows; })
    .def_prop_ro("is_vector", [](const Image & image) { return image.kind != PixelKind::Scalar; });

  module.def("flattened", Flattened).def("holds_labels", HoldsLabels, Unlocked());
  module.def(
    "fitted", [](const Image & image) { return WithChannels(image, Channels::ToFitted); }, Unlocked());

  nb::class_<StoredTransform>(module, "Transform")
    .def(nb::new_(
      [](int dimension) {
        return StoredTransform{ dimension, {} };
      }))
    .def_static(
      "read", [](const std::string & path) { return ReadTransforms({ path }, 0); }, Unlocked())
    .def_ro("dimension", &StoredTransform::dimension)
    .def("add_linear", AddLinear)
    .def("add_spline", AddSpline)
    .def("add_field", [](StoredTransform & transform, const Image & field, const std::string & name)
         { transform.chain.push_back(FieldTransform(field, name).chain.front()); })
    .def("add", [](StoredTransform & transform, const StoredTransform & next)
         { transform.chain.insert(transform.chain.end(), next.chain.begin(), next.chain.end()); })
    .def("steps", StepsOf, nb::rv_policy::reference);
}
} // namespace clreg::python
