target_sources(bloomline PRIVATE builder.cpp building.cpp format.cpp hash_collector.cpp
                                 hash_log.cpp)
