#include <spall/io.h>
#include <spall/spall_c.h>
#ifdef SPALL_HAS_GPU
#include <spall/gpu.h>
#endif

#include <iostream>

int main(int argc, char** argv) {
#ifdef SPALL_HAS_GPU
    if (const auto gpu = spall::make_gpu_backend(); !gpu) std::cout << gpu.error().message << '\n';
#endif
    const auto model = spall::load_model(argv[argc - 1]);
    return model && !model->mesh.triangles.empty() && spall_version() > 0 ? 0 : 1;
}
