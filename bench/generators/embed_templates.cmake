# Writes templates.c, the table that tool/new/templates.h declares, from the files in `templates`.
set(rows "")
foreach(path IN LISTS templates)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET folder FILENAME origin)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE ".." "'\\\\x\\0'," bytes "${bytes}")
  string(APPEND rows "    {\"${origin}\", \"${name}\", (const char[]){${bytes} 0}},\n")
endforeach()
file(WRITE templates.c "#include \"tool/new/templates.h\"
const char package_folder[] = \"${to_package}\";
const template_file template_files[] = {\n${rows}    {0},\n};\n")
