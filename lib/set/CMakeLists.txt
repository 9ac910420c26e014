target_sources(bloomline PRIVATE exact_set.cpp hash_set.cpp hyperloglog.cpp range_bitmap.cpp summary_kernels.cpp)
# Highway includes it once for each target.
set_source_files_properties(summary_kernels.cpp TARGET_DIRECTORY bloomline
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
