target_sources(
  bloomline
  PRIVATE batch.cpp
          filter.cpp
          header.cpp
          in_list.cpp
          key_encoder.cpp
          stored_form.cpp
          string_hash.cpp
          word_kernels.cpp)

# Highway includes this source once for each target.
set_source_files_properties(word_kernels.cpp TARGET_DIRECTORY bloomline
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
