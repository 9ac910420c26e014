target_sources(bloomline PRIVATE building.cpp format.cpp probe.cpp ranges.cpp runtime_filter.cpp)
