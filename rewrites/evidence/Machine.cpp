#include "rewrites/evidence/Machine.h"

#include "mlir/ExecutionEngine/CRunnerUtils.h"
#include "rewrites/evidence/Jit.h"

#include <csetjmp>
#include <csignal>
#include <random>

namespace tlsp::evidence {
namespace {

/// The first kinds of garbage repeat one byte: zero, NaN or -1, and large and small numbers of both
/// signs. Later ones are random.
constexpr uint8_t kGarbageBytes[] = {0x00, 0xff, 0x7f, 0x80, 0x01, 0x3f, 0xbf, 0xfe};

struct Allocation {
  char *start;
  uint64_t bytes;
  bool isWritable = true;
  bool isFreed = false;

  bool holds(const char *address, uint64_t size) const {
    uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
    return offset <= bytes && size <= bytes - offset;
  }
};

/// A run is stopped by a long jump, so no hook may hold anything that needs a destructor.
class HostMachine final : public Machine {
public:
  HostMachine(const Probes &probes, int64_t elements)
      : probes(probes), largestBuffer(elements * 16),
        arenaBytes(std::clamp<uint64_t>(elements * 256, 16 << 20, 512 << 20)),
        arena(new char[arenaBytes]) {
    self = this;
  }

  llvm::Error load(ModuleOp lowered) {
    auto compiled = compileGuarded(lowered, {{hook::kCheck, check},
                                             {hook::kGarbage, garbageWord},
                                             {hook::kLayout, layout},
                                             {hook::kFill, fill},
                                             {hook::kDimension, dimension},
                                             {hook::kObserve, observe},
                                             {hook::kAccess, access},
                                             {hook::kGlobal, declareGlobal},
                                             {hook::kStep, step},
                                             {hook::kAllocate, allocate},
                                             {"free", release},
                                             {"memrefCopy", copy}});
    if (!compiled)
      return compiled.takeError();
    engine = std::move(*compiled);
    for (Side entry : {Side::Before, Side::After}) {
      llvm::Expected<void *> address = engine->lookup(entryName(entry));
      if (!address)
        return address.takeError();
      entries.push_back(reinterpret_cast<void (*)()>(*address));
    }
    catchTraps();
    return llvm::Error::success();
  }

  Run run(Side runSide, const Input &runInput, unsigned garbage, int64_t steps) override {
    side = runSide;
    input = &runInput;
    garbageKind = garbage;
    noise.seed(garbage);
    stepLimit = steps;
    current = {};
    used = 0;
    allocations.clear();
    sizes.clear();
    strides.clear();
    passed.assign(probes.sites.size(), false);
    if (sigsetjmp(exit, 0) == 0) {
      isRunning = true;
      entries[static_cast<int>(side)]();
    }
    isRunning = false;
    return std::move(current);
  }

private:
  [[noreturn]] static void stop(Run::End end, StringRef reason) {
    self->current.end = end;
    self->current.reason = reason;
    siglongjmp(self->exit, 1);
  }

  /// Deep recursion, or a division that only the lowering made, spoils one input and no more.
  void catchTraps() {
    signalStack.resize(1 << 18);
    stack_t stack{signalStack.data(), 0, signalStack.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_flags = SA_ONSTACK | SA_NODEFER;
    action.sa_handler = [](int) {
      if (!self->isRunning)
        _exit(1);
      stop(Run::End::Inconclusive, "the generated code traps");
    };
    for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
      sigaction(number, &action, nullptr);
  }

  static void spend(int64_t steps) {
    self->current.steps += steps;
    if (self->current.steps > self->stepLimit)
      stop(Run::End::OutOfSteps, "it takes too many steps");
  }

  static void step() { spend(1); }

  static void check(uint64_t holds, uint64_t number) {
    if (holds) {
      self->current.progress += !std::exchange(self->passed[number], true);
      return;
    }
    const Site &site = self->probes.sites[number];
    if (site.hazard == Hazard::Unknown)
      stop(Run::End::Inconclusive, site.what);
    if (site.hazard == Hazard::Undefined || self->side == Side::Before)
      stop(Run::End::Undefined, site.what);
    if (site.hazard == Hazard::Poison && self->current.reason.empty())
      self->current.reason = site.what;
  }

  static uint64_t garbageWord() {
    if (self->garbageKind < std::size(kGarbageBytes))
      return kGarbageBytes[self->garbageKind] * 0x0101010101010101ULL;
    return self->noise() * 0x9e3779b97f4a7c15ULL;
  }

  /// Memory is never reused within a run, so a stale pointer cannot hit another buffer.
  static char *allocate(uint64_t bytes) {
    constexpr uint64_t kGap = 64;
    uint64_t taken = llvm::alignTo(bytes, kGap) + kGap;
    if (bytes > self->largestBuffer || taken > self->arenaBytes - self->used)
      stop(Run::End::Inconclusive, "it needs too much memory");
    spend(bytes / 8);
    char *start = self->arena.get() + self->used;
    self->used += taken;
    for (uint64_t offset = 0; offset < bytes; offset += sizeof(uint64_t)) {
      uint64_t word = garbageWord();
      std::memcpy(start + offset, &word, sizeof word);
    }
    self->allocations.push_back({start, bytes});
    return start;
  }

  static Allocation *find(const char *address, uint64_t bytes) {
    auto next = llvm::partition_point(self->allocations,
                                      [&](const Allocation &one) { return one.start <= address; });
    if (next != self->allocations.begin() && std::prev(next)->holds(address, bytes))
      return &*std::prev(next);
    for (auto &[global, initial] : self->globals)
      if (global.holds(address, bytes))
        return &global;
    return nullptr;
  }

  static void release(char *address) {
    Allocation *found = find(address, 0);
    if (!found || found->start != address || std::exchange(found->isFreed, true))
      stop(Run::End::Undefined, "memref.dealloc frees what is not allocated");
  }

  static void access(const char *address, uint64_t bytes, uint64_t isWrite) {
    if (bytes == 0)
      return;
    Allocation *found = find(address, bytes);
    if (!found)
      stop(Run::End::Undefined, "an access misses its buffer");
    if (found->isFreed)
      stop(Run::End::Undefined, "a buffer is used after it was freed");
    if (isWrite && !found->isWritable)
      stop(Run::End::Undefined, "a constant is written to");
  }

  /// Gives the global the contents that it had before the first run.
  static void declareGlobal(char *start, uint64_t bytes, uint64_t isWritable) {
    for (auto &[global, initial] : self->globals)
      if (global.start == start && global.bytes == bytes) {
        llvm::copy(initial, start);
        return;
      }
    self->globals.emplace_back(Allocation{start, bytes, isWritable != 0},
                               std::string(start, isWritable ? bytes : 0));
  }

  static void copy(int64_t elementBytes, ::UnrankedMemRefType<char> *source,
                   ::UnrankedMemRefType<char> *target) {
    DynamicMemRefType<char> from(*source), to(*target);
    if (from.rank != to.rank || !std::equal(from.sizes, from.sizes + from.rank, to.sizes))
      stop(Run::End::Undefined, "memref.copy meets sizes that do not match");
    self->places.clear();
    auto walk = [](DynamicMemRefType<char> &view, function_ref<void(int64_t)> visit) {
      forEachPlace(ArrayRef(view.sizes, view.rank), ArrayRef(view.strides, view.rank), view.offset,
                   visit);
    };
    walk(from, [](int64_t place) {
      step();
      self->places.push_back(place);
    });
    const int64_t *next = self->places.data();
    walk(to, [&](int64_t place) {
      char *read = from.data + *next++ * elementBytes, *written = to.data + place * elementBytes;
      access(read, elementBytes, /*isWrite=*/false);
      access(written, elementBytes, /*isWrite=*/true);
      std::memmove(written, read, elementBytes);
    });
  }

  static int64_t layout(uint64_t number, int64_t field) {
    const Argument &argument = (*self->input)[number];
    if (field == kLength)
      return argument.words.size() / argument.encoding.parts;
    if (field == kOffset)
      return argument.offset;
    auto [dimension, isStride] = std::div(field - kFirstSize, int64_t{2});
    return (isStride ? argument.strides : argument.sizes)[dimension];
  }

  static void fill(uint64_t number, char *address) {
    const Argument &argument = (*self->input)[number];
    unsigned bytes = argument.encoding.bytes;
    access(address, argument.words.size() * bytes, /*isWrite=*/true);
    for (uint64_t word : argument.words)
      std::memcpy(std::exchange(address, address + bytes), &word, bytes);
  }

  static void dimension(int64_t size, int64_t stride) {
    self->sizes.push_back(size);
    self->strides.push_back(stride);
  }

  static void observe(uint64_t number, const char *base, int64_t offset) {
    const Observable &observable = self->probes.observables[number];
    Encoding encoding(observable.element);
    std::vector<Observation> &seen = self->current.observations;
    bool isPrinted = observable.label == kPrinted;
    if (!isPrinted || seen.empty() || seen.back().label != kPrinted ||
        seen.back().encoding != encoding)
      seen.push_back({{encoding, self->sizes, {}}, observable.label});
    forEachPlace(self->sizes, self->strides, offset, [&](int64_t place) {
      step();
      for (unsigned part = 0; part < encoding.parts; ++part) {
        const char *address = base + (place * encoding.parts + part) * encoding.bytes;
        access(address, encoding.bytes, /*isWrite=*/false);
        uint64_t word = 0;
        std::memcpy(&word, address, encoding.bytes);
        seen.back().words.push_back(encoding.truncate(word));
      }
    });
    if (isPrinted)
      seen.back().sizes.assign(1, seen.back().words.size() / encoding.parts);
    self->sizes.clear();
    self->strides.clear();
  }

  /// Generated code passes no context to its hooks.
  static inline HostMachine *self = nullptr;

  const Probes &probes;
  const uint64_t largestBuffer, arenaBytes;
  std::unique_ptr<char[]> arena;
  std::unique_ptr<ExecutionEngine> engine;
  SmallVector<void (*)(), 2> entries;
  std::vector<char> signalStack;
  /// Each with its initial contents.
  std::vector<std::pair<Allocation, std::string>> globals;

  Side side = Side::Before;
  const Input *input = nullptr;
  unsigned garbageKind = 0;
  std::minstd_rand noise;
  int64_t stepLimit = 0;
  Run current;
  volatile bool isRunning = false;
  sigjmp_buf exit;
  uint64_t used = 0;
  /// In the order of their addresses.
  std::vector<Allocation> allocations;
  SmallVector<bool> passed;
  SmallVector<int64_t, 4> sizes, strides;
  std::vector<int64_t> places;
};

} // namespace

llvm::Expected<std::unique_ptr<Machine>> Machine::compile(ModuleOp lowered, const Probes &probes,
                                                          int64_t elements) {
  auto machine = std::make_unique<HostMachine>(probes, elements);
  if (llvm::Error error = machine->load(lowered))
    return error;
  return machine;
}

} // namespace tlsp::evidence
