target_sources(bloomline PRIVATE builder.cpp hash_collector.cpp hash_log.cpp hash_set.cpp
                                 hyperloglog.cpp)
