// play_scene FILE STEPS OPTIONS: prints the report.
#include <spall/spall_c.h>

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    static char scene[1 << 16];
    FILE* file = argc == 4 ? fopen(argv[1], "rb") : NULL;
    if (file == NULL || fread(scene, 1, sizeof scene - 1, file) == 0) return 2;
    fclose(file);

    spall_world world;
    char* report = NULL;
    spall_status status = spall_world_create(scene, argv[3], &world);
    for (int steps = atoi(argv[2]); steps > 0 && status == SPALL_OK; --steps) status = spall_world_step(world);
    if (status == SPALL_OK) status = spall_world_report(world, &report);
    puts(status == SPALL_OK ? report : spall_error());
    spall_free(report);
    spall_release(world);
    return status;
}
