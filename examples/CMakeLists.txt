# Each example verifies its own result. Its targets exist if its dependency is found, and
# `./dev example NAME` installs that dependency and runs it.

if(BLOOMLINE_BUILD_TOOLS)
  add_custom_target(
    run-lists USES_TERMINAL
    COMMAND ${CMAKE_COMMAND} -E env --modify PATH=path_list_prepend:${PROJECT_BINARY_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/lists/run
    DEPENDS bloomline-cli)
endif()

function(bloomline_add_example name dependency)
  if(TARGET ${dependency})
    add_executable(example-${name} ${name}/main.cpp)
    target_link_libraries(example-${name} PRIVATE bloomline::bloomline ${dependency})
  endif()
endfunction()

bloomline_add_example(leveldb bloomline_with_leveldb)
if(TARGET example-leveldb)
  add_custom_target(run-leveldb USES_TERMINAL COMMAND example-leveldb)
endif()
bloomline_add_example(join bloomline_with_arrow)
