target_sources(bloomline PRIVATE filter_index.cpp format.cpp row_scan.cpp transpose.cpp)
# Highway includes these once for each target.
set_source_files_properties(row_scan.cpp transpose.cpp TARGET_DIRECTORY bloomline
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
