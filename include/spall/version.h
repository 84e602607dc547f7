// The release that these headers belong to. Peers in lockstep need the same one. The build reads it from here.
#pragma once

#define SPALL_VERSION_MAJOR 0
#define SPALL_VERSION_MINOR 1
#define SPALL_VERSION_PATCH 0
