#include "lib/loggers/report.h"

#include <torch/torch.h>

#include "data/testing/status_and_files.h"
#include "lib/loggers/chart.h"

namespace quintet {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Report, UsersTextStaysText) {
  const std::string text = "\"><script>";
  const RunDescription run = {
      .folder = NewFolder() / text,
      .experiment = "toy",
      .info = {{"command", text}, {"uncommitted_diff", text}},
      .config_text = text,
      .parameter_table = text};
  ASSERT_OK(MakeFolders(run.folder));
  const std::unique_ptr<Logger> report = NewReport(run);
  ASSERT_OK(report->Begin());
  ASSERT_OK(report->Log({.step = 1, .split = text, .metrics = {{text, 2}}}));
  EXPECT_THAT(Bytes(run.folder / "report.html"),
              HasSubstr("running, at step 1"));
  ASSERT_OK(report->Show(1, {{{text, text}, "png"}}));
  ASSERT_OK(report->End({.summary = text}));
  EXPECT_THAT(
      Bytes(run.folder / "report.html"),
      testing::AllOf(Not(HasSubstr("<script")), HasSubstr("&lt;script&gt;"),
                     Not(HasSubstr("refresh"))));
}

TEST(Curve, AveragesALongRunInBoundedMemory) {
  Curve curve;
  for (int step = 0; step < 100000; ++step) curve.Add(step, 2.0 * step);
  EXPECT_LE(curve.points().size(), Curve::kMostPoints);
  EXPECT_GT(curve.points().back().step, 99500);
  for (const auto [step, value] : curve.points())
    EXPECT_NEAR(value, 2 * step, 1e-6);
}

TEST(ChartSvg, HasNoNanForAwkwardValues) {
  for (const std::vector<double>& values :
       std::vector<std::vector<double>>{{0},
                                        {3, 3},
                                        {1e-30, 1e30},
                                        {-1, NAN, INFINITY, 5},
                                        {1, 1 + 1e-15}}) {
    Curve curve;
    for (const double value : values)
      curve.Add(std::ssize(curve.points()), value);
    EXPECT_THAT(ChartSvg({{"train", curve}}),
                testing::AllOf(HasSubstr("<polyline"), Not(HasSubstr("nan")),
                               Not(HasSubstr("inf"))));
  }
}

}  // namespace
}  // namespace quintet
