target_sources(bloomline PRIVATE exact_set.cpp hash_set.cpp hyperloglog.cpp)
