/* The sources that `lull new` starts from. CMake generates the table. */
#ifndef LULL_TOOL_TEMPLATES_H
#define LULL_TOOL_TEMPLATES_H

typedef struct template_file {
    const char *origin, *name, *text;
} template_file;

/* The files of each collector or policy are together. It ends with a zeroed one. */
extern const template_file template_files[];

/* From the tool's folder to its CMake package, once installed. */
extern const char package_folder[];

#endif
