#include "Workflow/Manifest.h"
#include "BackendTest.h"
#include "IO/Csv.h"
#include "IO/Outputs.h"
#include "clregErrors.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Texts = std::vector<std::string>;

class Manifests : public ::testing::Test
{
protected:
  Manifest
  Read(const std::string & text) const
  {
    WriteText(folder / "pairs.csv", text);
    RegisterOptions shared;
    shared.folder = folder / "out";
    shared.fixedMask = "/shared.nii";
    return ReadManifest(folder / "pairs.csv", shared);
  }

  const ScratchFolder folder;
};
} // namespace

TEST_F(Manifests, ReadTheSameHoweverTheyWereSaved)
{
  for (const std::string text : { "fixed,moving,fixed_mask\na.nii,\"b, 2.nii.gz\",\na.nii,/c.nii,m.nii\n",
                                  "\xEF\xBB\xBF\"Fixed\",\"Moving\",\"Fixed Mask\"\r\n\"a.nii\",\"b, "
                                  "2.nii.gz\",\"\"\r\n\"a.nii\",\"/c.nii\",\"m.nii\"",
                                  "sep=;\nStudy 4, baseline;;\n;;\nMOVING;FixedMask;fixed image;;\n b, 2.nii.gz ;; "
                                  "a.nii\n\n# later\n/c.nii;m.nii;a.nii;;\n;;\n",
                                  "\tfixed\tmoving\tfixed-mask\r0\ta.nii\tb, 2.nii.gz\r1\ta.nii\t/c.nii\tm.nii\r" })
  {
    Texts found;
    for (const CohortPair & pair : Read(text).pairs)
    {
      for (const std::string & path :
           { pair.options.folder, pair.options.fixed, pair.options.moving, pair.options.fixedMask })
      {
        found.push_back(std::filesystem::path(path).lexically_normal());
      }
    }
    EXPECT_EQ(found, (Texts{ folder / "out/1-b, 2", folder / "a.nii", folder / "b, 2.nii.gz", "/shared.nii",
                             folder / "out/2-c", folder / "a.nii", "/c.nii", folder / "m.nii" }))
      << text;
  }
}

TEST_F(Manifests, WhatIsAmbiguousIsNamed)
{
  for (const auto & [text, cause] :
       std::map<std::string, std::string>{ { "a.nii,b.nii\n", "needs a header" },
                                           { "fixed,moving\n", "has no pairs" },
                                           { "fixed,moving\na,b\na,\n", "line 3 lacks its moving" },
                                           { "fixed,moving\na,b,c\n", "line 2 has more cells" },
                                           { "fixed,moving\na,\"b\nc,d\n", "line 2 opens a quote" },
                                           { "fixed,moving,Fixed\na,b,c\n", "two columns" },
                                           { "name,fixed,moving\nx,a,b\nX,a,c\n", "'X' is taken" },
                                           { std::string("\xFF\xFE"
                                                         "f\0i\0",
                                                         6),
                                             "UTF-16" } })
  {
    EXPECT_TRUE(ThrowsWith<InputError>(cause, [this, &saved = text] { Read(saved); }));
  }
  EXPECT_NE(Read("fixed,moving,mask\na,b,c\n").warning.find("ignored: mask"), std::string::npos);
}

TEST_F(Manifests, DrawnNamesStayTextAndStayInsideTheFolder)
{
  std::mt19937      random(5);
  const std::string letters = "a./\\\",;=+@<'\n";
  for (int trial = 0; trial < 300; ++trial)
  {
    std::string name(1 + random() % 5, 0);
    std::generate(name.begin(), name.end(), [&] { return letters[random() % letters.size()]; });
    EXPECT_EQ(ParseCsv(CsvText(name), ',').at(0).cells, Texts{ (name.find_first_of("=+@") == 0 ? "'" : "") + name });
    const std::filesystem::path place =
      Read("name,fixed,moving\n" + CsvText(name) + ",a,b\n").pairs.at(0).options.folder;
    EXPECT_EQ(place.lexically_normal().parent_path(), folder / "out") << name;
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
