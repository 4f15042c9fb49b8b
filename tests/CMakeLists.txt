pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC lull_tool lull::lull PkgConfig::CMOCKA Threads::Threads m)

# Each FOLDER/NAME.c is a cmocka program, and the test FOLDER.NAME with the label FOLDER.
foreach(folder unit collectors)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(${folder}.${name} ${source})
    target_link_libraries(${folder}.${name} PRIVATE test_support)
    add_test(NAME ${folder}.${name} COMMAND ${folder}.${name})
    set_tests_properties(${folder}.${name} PROPERTIES LABELS ${folder} TIMEOUT 600)
  endforeach()
endforeach()
