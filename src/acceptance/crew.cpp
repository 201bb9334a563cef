#include "acceptance/crew.hpp"

#include <fmt/core.h>

#include <set>

#include "acceptance/results.hpp"
#include "acceptance/roster.hpp"
#include "formats/input_error.hpp"
#include "grid/narrow.hpp"
#include "machine/agreement.hpp"
#include "machine/device_rule.hpp"
#include "machine/nvml.hpp"
#include "tandem/solver.hpp"

namespace tandem::acceptance {
namespace {

Index count_gpus(const Communicator& node, const GpuSurvey& survey) {
  std::string own;
  for (const Gpu& gpu : survey.gpus) own += gpu.pci_id + gpu.uuid + '\n';
  std::set<std::string> distinct;
  for (const std::string& seen : node.gather(own, std::nullopt)) {
    for (const std::string& gpu : machine::split(seen, '\n')) distinct.insert(gpu);
  }
  distinct.erase("");
  return std::ssize(distinct);
}

// Empty if this rank has the GPU that it should have, or should have none.
std::string find_absent_gpu(const Communicator& world, const Communicator& node, machine::Device device) {
  if (device == machine::Device::Cpu) return "";
  const GpuSurvey survey = survey_gpus();
  const machine::GpuFacts facts = machine::gather_gpu_facts(survey, machine::current_environment(), "/");
  const bool some_rank_has_gpu = world.reduce(facts.usable ? 1 : 0, Reduction::Max) != 0;

  std::vector<Stock> stocks;
  for (const std::string& text :
       world.gather(fmt::format("{} {}", node.size(), count_gpus(node, survey)), std::nullopt)) {
    const std::vector<std::string> counts = machine::split(text, ' ');
    stocks.push_back({.ranks = std::stoi(counts.front()), .gpus = std::stoi(counts.back())});
  }
  try {
    machine::check_device(device, facts, some_rank_has_gpu);
  } catch (const machine::SiteError& error) {
    return fmt::format("rank {}: {}", world.rank(), error.what());
  }
  return find_missing_gpus(stocks)[world.rank()];
}

// Only a solver on one rank can fail without leaving others waiting. Empty if the GPU works.
std::string try_gpu(const Communicator& world, const machine::Site& site, const Member& member) {
  world.enter_phase("the trial of each GPU", kSecondsToOpenGpus);
  try {
    Solver solver(MPI_COMM_SELF, site.resources);
    const Result result = solver.solve({.problem = {.n = 256, .nb = 128}, .sharing = {.cpu_share = 0.0}});
    // A wrong solution is for the stages to find and record.
    if (result.status == Status::OutOfMemory) throw std::runtime_error("its memory is full");
    return "";
  } catch (const std::exception& failure) {
    return fmt::format("the GPU {}{} of rank {} cannot be used: {}", member.pci_id,
                       member.serial.empty() ? "" : ", serial " + member.serial + ",", world.rank(),
                       failure.what());
  }
}

Member describe(const std::optional<machine::Site>& site) {
  Member member{.host = machine::host_name()};
  member.host_serial = machine::split(machine::read_file("/sys/class/dmi/id/product_serial"), '\n').front();
  if (site) member.cpu = site->cpu_model;
  if (site && site->gpu) {
    member.gpu = site->gpu->name;
    member.pci_id = site->gpu->pci_id;
    member.uuid = site->gpu->uuid;
    member.serial = machine::GpuSensors(member.pci_id).serial();
  }
  return member;
}

}  // namespace

Crew muster(const Communicator& world, const machine::SiteOptions& options) {
  const Communicator node = world.node();
  std::string fault = node.first_text(find_absent_gpu(world, node, options.device));

  std::optional<machine::Site> site;
  const Communicator candidates = world.split(fault.empty() ? 0 : 1, world.rank());
  fail_together(world, [&] {
    if (fault.empty()) site = machine::settle(candidates, options);
  });

  Member own = describe(site);
  if (site && site->gpu) fault = node.first_text(try_gpu(world, *site, own));
  if (!fault.empty()) {
    site.reset();
    own = {.host = own.host, .host_serial = own.host_serial, .cpu = own.cpu, .left_out = fault};
  }

  const Index first = world.reduce(site ? world.rank() : world.size(), Reduction::Min);
  const bool is_empty = first == world.size();
  Crew crew{world.split(site ? 0 : 1, world.rank()), std::move(site), world.rank(),
            is_empty ? 0 : narrow(first), is_empty};
  for (const std::string& line : world.gather(line_of(own), crew.scribe))
    crew.members.push_back(member_of(line));
  return crew;
}

void fail_together(const Communicator& world, const std::function<void()>& step) {
  std::string message;
  try {
    step();
  } catch (const InputError& error) {
    message = error.what();
  } catch (const machine::SiteError& error) {
    message = error.what();
  }
  message = world.first_text(message);
  if (!message.empty()) throw InputError(message);
}

}  // namespace tandem::acceptance
