add_library(sampling_npy OBJECT npy.c)
target_include_directories(sampling_npy PUBLIC .)
