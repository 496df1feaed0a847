#include "Bias/Sharpen.h"

#include <unsupported/Eigen/FFT>

namespace clreg
{
std::vector<double>
ExpectedBins(const std::vector<Wide> & counts, double width, double noise)
{
  // Padded to twice a power of two, so that the convolutions hardly wrap.
  const auto         bins = static_cast<Eigen::Index>(counts.size());
  const Eigen::Index length = Eigen::Index{ 2 } << std::lround(std::ceil(std::log2(counts.size())));
  const Eigen::Index first = (length - bins) / 2;
  Eigen::VectorXd    histogram = Eigen::VectorXd::Zero(length);
  std::copy(counts.begin(), counts.end(), histogram.begin() + first);

  const double          sigma = width / std::sqrt(8 * std::log(2.0));
  const auto            last = static_cast<double>(length - 1);
  const Eigen::ArrayXd  places = Eigen::ArrayXd::LinSpaced(length, 0, last);
  const Eigen::VectorXd blur =
    (-0.5 * (places.min(last + 1 - places) / sigma).square()).exp() / (sigma * std::sqrt(2 * std::acos(-1.0)));

  thread_local Eigen::FFT<double> fft; // It keeps its twiddle factors.
  const auto                      spectrumOf = [](const Eigen::VectorXd & signal)
  {
    Eigen::VectorXcd spectrum;
    fft.fwd(spectrum, signal);
    return spectrum;
  };
  const auto filtered = [&](const Eigen::VectorXd & signal, const Eigen::ArrayXd & response)
  {
    const Eigen::VectorXcd spectrum = spectrumOf(signal).array() * response;
    Eigen::VectorXd        result;
    fft.inv(result, spectrum);
    return result;
  };
  const Eigen::ArrayXd  response = spectrumOf(blur).real();
  const Eigen::VectorXd sharp = filtered(histogram, response / (response.square() + noise)).cwiseMax(0);
  const Eigen::VectorXd moments = filtered(sharp.array() * (places - static_cast<double>(first)), response);
  const Eigen::VectorXd masses = filtered(sharp, response);
  std::vector<double>   expected(bins);
  for (Eigen::Index bin = 0; bin < bins; ++bin)
  {
    expected[bin] = masses[first + bin] != 0 ? moments[first + bin] / masses[first + bin] : static_cast<double>(bin);
  }
  return expected;
}
} // namespace clreg
