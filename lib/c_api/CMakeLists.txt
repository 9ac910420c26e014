target_sources(
  bloomline
  PRIVATE builder.cpp
          column.cpp
          filter.cpp
          filter_index.cpp
          keys.cpp
          multi_filter.cpp
          options.cpp
          parquet.cpp
          prepared_key.cpp
          runtime_filter.cpp
          status.cpp
          storage.cpp)
