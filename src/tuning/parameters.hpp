// The parameters of HPL.dat that may change the speed, and where each of them does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/sweep.hpp"

namespace tandem::tuning {

/// One of the Algorithm's, with its values as the codes of HPL.dat.
struct Parameter {
  std::string name;
  std::function<Index(const Algorithm&)> get;
  std::function<void(Algorithm&, Index)> set;
  std::function<std::vector<Index>(const Sweep&)> listed_in;
  /// The values worth trying on a grid, no two of which run alike. None if the parameter has no effect there.
  std::function<std::vector<Index>(const Grid&, bool on_gpu)> choices;
  std::string idle_because;  ///< where it has no effect
  std::string merit;         ///< of the value that a plan has
};

/// Those that usually matter most come first.
std::vector<Parameter> algorithm_parameters();

/// The sweep of that one test.
Sweep sweep_of(const Problem& problem);

}  // namespace tandem::tuning
