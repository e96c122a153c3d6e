// Records a user's Verilator bench, for coco/trace/testbench.py. The linker sends each of the bench's
// evaluations here, and keeps the bench from opening waveforms of its own.

#include <cstdio>
#include <cstdlib>

#include "recorder.h"  // names Model, its CLOCK, the Waveform and the wrapped symbols

extern "C" void REAL_EVALUATE(Model*);
extern "C" void REAL_OPEN(void*, const char*);
extern "C" void WRAP_OPEN(void*, const char*) {}

namespace {

Model* recorded = nullptr;
Waveform* waveform = nullptr;
uint64_t now = 0;
uint8_t last_clock = 0;

[[noreturn]] void refuse(const char* cause) {
  std::fprintf(stderr, "\nerror: %s\n", cause);
  std::_Exit(1);
}

void evaluate(Model* model) {
  REAL_EVALUATE(model);
  waveform->dump(now++);
}

// Benches enable tracing before they make the model, if at all.
const bool enabled = (Verilated::traceEverOn(true), true);

}  // namespace

extern "C" void WRAP_EVALUATE(Model* model) {
  if (!recorded) {
    recorded = model;
    waveform = new Waveform;
    model->contextp()->traceEverOn(true);
    model->trace(waveform, 99);
    const char* path = std::getenv("COCO_WAVEFORM");
    if (!path) refuse("the bench clears its environment, in which coco names the waveform");
    REAL_OPEN(waveform->spTrace(), path);
    std::atexit([] { waveform->close(); });
  } else if (model != recorded) {
    refuse("the bench evaluates two models, and coco can record only one");
  } else if (now > MOST_EVALUATIONS) {
    refuse("the bench goes on past the limit on evaluations");
  } else if (model->CLOCK != last_clock) {
    // Verilator's flops take the inputs that change with the edge, so those must come before it.
    const uint8_t clock = model->CLOCK;
    model->CLOCK = last_clock;
    evaluate(model);
    model->CLOCK = clock;
  }
  last_clock = model->CLOCK;
  evaluate(model);
}
