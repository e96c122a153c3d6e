// A C interface to a Verilated core, for coco/simulation/verilator.py. It is the same for every core:
// coco/simulation/verilog_model.py wraps the design in `coco_bench`, which has one input vector and one output
// vector, and makes its registers public.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#include "Vbench.h"
#include "verilated.h"
#include "verilated_syms.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "ports and registers are copied as little-endian bytes"
#endif

namespace {

constexpr uint32_t kNetShift = 3;  // as in coco/trace/model.py
constexpr uint32_t kNoNet = 0;     // a register bit that is not a flop of the netlist

// Up to 32 bits of a Verilator variable, and the net of each.
class Word {
 public:
  Word(uint8_t* data, uint32_t bits, uint32_t bytes, const uint32_t* nets)
      : data_(data), nets_(nets), bytes_(bytes) {
    for (uint32_t bit = 0; bit < bits; ++bit) {
      if (nets[bit] != kNoNet) recorded_ |= 1u << bit;
    }
  }

  // Appends an event for each bit that changed since the last call, or for all of them.
  void record(std::vector<uint32_t>& events, bool all) {
    const uint32_t value = read();
    for (uint32_t changed = all ? recorded_ : (value ^ last_) & recorded_; changed; changed &= changed - 1) {
      const int bit = __builtin_ctz(changed);
      events.push_back(nets_[bit] << kNetShift | (value >> bit & 1));
    }
    last_ = value;
  }

  // Sets each bit whose net has a value that is not negative.
  void load(const std::vector<int8_t>& by_net) {
    uint32_t value = read();
    for (uint32_t rest = recorded_; rest; rest &= rest - 1) {
      const int bit = __builtin_ctz(rest);
      const int8_t wanted = by_net[nets_[bit]];
      if (wanted >= 0) value = (value & ~(1u << bit)) | uint32_t(wanted) << bit;
    }
    std::memcpy(data_, &value, bytes_);
  }

 private:
  uint32_t read() const {
    if (bytes_ == 4) return *reinterpret_cast<const IData*>(data_);
    return bytes_ == 2 ? *reinterpret_cast<const SData*>(data_) : *data_;
  }

  uint8_t* data_;
  const uint32_t* nets_;
  uint32_t bytes_;
  uint32_t recorded_ = 0;
  uint32_t last_ = 0;
};

class Machine {
 public:
  Machine(uint32_t nets, uint32_t steps_per_cycle, const uint32_t* input_nets, uint32_t inputs, uint32_t outputs)
      : model_(single_threaded(context_), "TOP"),
        two_steps_(steps_per_cycle == 2),
        input_bytes_((inputs + 7) / 8),
        output_bytes_((outputs + 7) / 8),
        pending_(nets, -1),
        state_(nets, 0) {
    watch(&model_.inputs, inputs, input_nets);
    model_.eval();
    sample_latches();
  }

  // A model's destructor uses the thread's context. That is the one made last, which may be gone by now.
  ~Machine() { Verilated::threadContextp(&context_); }

  bool watch_register(const char* name, uint32_t bits, const uint32_t* nets) {
    const VerilatedScope* scope = context_.scopeFind("TOP.coco_bench.core");
    const VerilatedVar* variable = scope ? scope->varFind(name) : nullptr;
    if (!variable || variable->entSize() * 8 < bits) return false;
    watch(variable->datap(), bits, nets);
    return true;
  }

  void load(const uint32_t* flops, const uint8_t* values, size_t count) {
    for (size_t i = 0; i < count; ++i) pending_[flops[i]] = values[i];
    loading_ = true;
  }

  // Returns a flop's value in the last recorded step.
  uint8_t peek(uint32_t net) const { return state_[net]; }

  void cycle(const uint8_t* inputs, uint8_t* outputs) {
    std::memcpy(static_cast<void*>(&model_.inputs), inputs, input_bytes_);
    model_.clock = 1;
    model_.eval();
    if (loading_) finish_load();
    if (two_steps_) record_step();
    model_.clock = 0;
    model_.eval();
    record_step();
    std::memcpy(outputs, &model_.outputs, output_bytes_);
  }

  // The steps that nobody has taken yet.
  std::vector<uint32_t> events;
  std::vector<uint64_t> offsets{0};

 private:
  static VerilatedContext* single_threaded(VerilatedContext& context) {
    context.threads(1);
    return &context;
  }

  void finish_load() {
    for (Word& word : words_) word.load(pending_);
    std::fill(pending_.begin(), pending_.end(), -1);
    loading_ = false;
    recording_ = true;
    for (const int level : {1, 0}) {
      model_.reload = level;
      model_.eval();
    }
  }

  void sample_latches() {
    for (const int phase : {1, 3}) {  // open, then keep
      model_.sample = phase;
      model_.eval();
    }
    model_.sample = 0;
  }

  void watch(void* data, uint32_t bits, const uint32_t* nets) {
    const uint32_t bytes = bits <= 8 ? 1 : bits <= 16 ? 2 : 4;
    for (uint32_t low = 0; low < bits; low += 32) {
      words_.emplace_back(static_cast<uint8_t*>(data) + low / 8, std::min(bits - low, 32u), bytes, nets + low);
    }
  }

  void record_step() {
    if (two_steps_) sample_latches();
    if (!recording_) return;
    for (Word& word : words_) word.record(events, is_first_step_);
    is_first_step_ = false;
    const auto step = events.begin() + offsets.back();
    std::sort(step, events.end());
    std::for_each(step, events.end(), [this](uint32_t event) { state_[event >> kNetShift] = event & 1; });
    offsets.push_back(events.size());
  }

  VerilatedContext context_;
  Vbench model_;
  const bool two_steps_;
  const size_t input_bytes_, output_bytes_;
  std::vector<Word> words_;
  std::vector<int8_t> pending_;  // by net: the value to load, or -1
  bool loading_ = false;
  bool recording_ = false;  // from the first load on
  bool is_first_step_ = true;
  std::vector<uint8_t> state_;  // by net, in the last recorded step
};

}  // namespace

#define COCO_API extern "C" __attribute__((visibility("default")))

// Arrays of nets must outlive the machine.
COCO_API void* coco_open(uint32_t nets, uint32_t steps_per_cycle, const uint32_t* input_nets, uint32_t inputs,
                         uint32_t outputs) {
  return new Machine(nets, steps_per_cycle, input_nets, inputs, outputs);
}

// Returns false if the model has no such register.
COCO_API bool coco_watch(void* machine, const char* name, uint32_t bits, const uint32_t* nets) {
  return static_cast<Machine*>(machine)->watch_register(name, bits, nets);
}

COCO_API void coco_load(void* machine, const uint32_t* flops, const uint8_t* values, size_t count) {
  static_cast<Machine*>(machine)->load(flops, values, count);
}

COCO_API void coco_peek(void* machine, const uint32_t* flops, uint8_t* values, size_t count) {
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<Machine*>(machine)->peek(flops[i]);
}

// Returns false when the recording no longer fits in memory.
COCO_API bool coco_cycle(void* machine, const uint8_t* inputs, uint8_t* outputs) try {
  static_cast<Machine*>(machine)->cycle(inputs, outputs);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

COCO_API size_t coco_event_count(void* machine) { return static_cast<Machine*>(machine)->events.size(); }

COCO_API size_t coco_offset_count(void* machine) { return static_cast<Machine*>(machine)->offsets.size(); }

COCO_API void coco_take_steps(void* handle, uint32_t* events, uint64_t* offsets) {
  Machine* machine = static_cast<Machine*>(handle);
  std::copy(machine->events.begin(), machine->events.end(), events);
  std::copy(machine->offsets.begin(), machine->offsets.end(), offsets);
  machine->events.clear();
  machine->offsets.resize(1);
}

COCO_API void coco_close(void* machine) { delete static_cast<Machine*>(machine); }
