/* No result depends on a threshold. The fuzzers' are tiny, so that small inputs get past them. */
#pragma once

#ifdef D2C_FUZZING
#define D2C_THRESHOLD(usual, tiny) (tiny)
#else
#define D2C_THRESHOLD(usual, tiny) (usual)
#endif
