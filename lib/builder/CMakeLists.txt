target_sources(bloomline PRIVATE builder.cpp hash_collector.cpp hash_log.cpp)
