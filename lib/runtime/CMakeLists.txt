target_sources(bloomline PRIVATE building.cpp format.cpp probe.cpp range_bitmap.cpp ranges.cpp
                                 runtime_filter.cpp)
