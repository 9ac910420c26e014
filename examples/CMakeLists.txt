# Each example verifies its own result. The target run-NAME exists if its dependency is found, and
# `./dev example NAME` installs that dependency.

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
    add_custom_target(run-${name} USES_TERMINAL COMMAND example-${name})
  endif()
endfunction()

bloomline_add_example(leveldb bloomline_with_leveldb)
bloomline_add_example(join bloomline_with_arrow)
