target_sources(bloomline PRIVATE batch.cpp format.cpp growth.cpp scalable_data.cpp
                                 stage_kernel.cpp)
# Highway includes it once for each target.
set_source_files_properties(stage_kernel.cpp TARGET_DIRECTORY bloomline
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
