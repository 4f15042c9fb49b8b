function(add_layer_check name)
  list(TRANSFORM ARGN REPLACE ".+" "$<JOIN:$<TARGET_OBJECTS:\\0>,\n>\n" OUTPUT_VARIABLE objects)
  list(JOIN objects "" objects)
  file(GENERATE OUTPUT ${name}.objects CONTENT "${objects}")
  add_test(NAME layers.${name} COMMAND Python3::Interpreter -B
           ${CMAKE_CURRENT_SOURCE_DIR}/layers/check.py ${name}.objects)
  set_tests_properties(layers.${name} PROPERTIES LABELS unsanitized)
endfunction()

add_layer_check(default lull_core lull_barriers lull_collectors)
add_layer_check(hosted lull_tagged)
