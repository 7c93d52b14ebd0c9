extern "C" void hook_start() {}
extern "C" void hook_stop() {}
