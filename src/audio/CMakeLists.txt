spall_module(audio spall_core)
