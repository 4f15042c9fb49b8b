/* Floats that need no package but graphicx, and in which no name can be taken for a command. */
#include "export.h"
#include <string.h>

enum { MOST_COLUMNS = 5, MOST_ROWS = 36 };

#define ON_LINES "\nSparse lines are set slightly apart sideways; dense ones mark only some points."

/* Each of these would be a command, another glyph or part of a ligature. */
static const char *spelling_of(gunichar letter) {
    switch (letter) {
    case '\\': return "\\textbackslash{}";
    case '{': return "\\{";
    case '}': return "\\}";
    case '$': return "{\\upshape\\char36}";
    case '&': return "\\&";
    case '#': return "\\#";
    case '%': return "\\%";
    case '_': return "\\_";
    case '^': return "\\textasciicircum{}";
    case '~': return "\\textasciitilde{}";
    case '<': return "\\textless{}";
    case '>': return "\\textgreater{}";
    case '|': return "\\textbar{}";
    case '"': return "\\texttt{\\char34}";
    case '`': return "{}`{}";
    case '\'': return "'{}";
    case '-': return "-{}";
    case '[': return "{[}";
    case ']': return "{]}";
    case '*': return "{*}";
    default: return NULL;
    }
}

/* The letters of Latin-1 that LaTeX's default fonts can set. */
static bool is_accented_letter(gunichar letter) {
    return letter >= 0xC0 && letter <= 0xFF && !g_utf8_strchr("ÐðÞþ×÷", -1, letter);
}

static void print_text(const char *text, FILE *out) {
    for (const char *next; *text; text = next) {
        next = g_utf8_next_char(text);
        gunichar letter = g_utf8_get_char(text);
        if (spelling_of(letter))
            fputs(spelling_of(letter), out);
        else if (g_unichar_iscntrl(letter))
            fputc(' ', out);
        else if (letter < 0x80 || is_accented_letter(letter))
            fwrite(text, 1, (size_t)(next - text), out);
        else
            fprintf(out, "{[}U+%04X{]}", letter);
    }
}

static void print_caption(const json_t *exhibit, const char *on_drawing, FILE *out) {
    fputs("\\caption[{", out);
    print_text(text_at(exhibit, "title"), out);
    fputs("}]{", out);
    print_text(text_at(exhibit, "title"), out);
    fputs(".\n", out);
    print_text(text_at(exhibit, "caption"), out);
    fprintf(out, "%s}\n\\label{%s}\n", on_drawing, text_at(exhibit, "id"));
}

static void print_row(const json_t *cells, size_t first, size_t end, FILE *out) {
    print_text(json_string_value(json_array_get(cells, 0)), out);
    for (size_t i = first; i < end; i++) {
        fputs(" & ", out);
        print_text(json_string_value(json_array_get(cells, i)), out);
    }
    fputs(" \\\\\n", out);
}

static void print_tabular(const json_t *table, size_t first_row, size_t first, FILE *out) {
    size_t end = MIN(first + MOST_COLUMNS, items_in(table, "columns"));
    fputs("\\smallskip\n\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n",
          out);
    fprintf(out, "\\begin{tabular}{l*{%zu}{r}}\n\\hline\n", end - first);
    print_row(json_object_get(table, "columns"), first, end, out);
    fputs("\\hline\n", out);
    for (size_t i = first_row; i < MIN(first_row + MOST_ROWS, items_in(table, "rows")); i++)
        print_row(item_at(table, "rows", i), first, end, out);
    fputs("\\hline\n\\end{tabular}}\n", out);
}

/* A table that would not fit a page goes on in further floats. */
void print_latex_table(const json_t *table, FILE *out) {
    for (size_t row = 0; row < items_in(table, "rows"); row += MOST_ROWS) {
        for (size_t column = 1; column < items_in(table, "columns"); column += MOST_COLUMNS) {
            fputs("\\begin{table}[htbp]\n\\centering\\small\n", out);
            if (row == 0 && column == 1)
                print_caption(table, "", out);
            else
                fprintf(out, "\\tablename~\\ref{%s}, continued\\par\n", text_at(table, "id"));
            print_tabular(table, row, column, out);
            fputs("\\end{table}\n", out);
        }
    }
}

void print_latex_figure(const json_t *chart, const char *stem, FILE *out) {
    fputs("\\begin{figure}[htbp]\n\\centering\n", out);
    if (text_at(chart, "empty")) {
        print_text(text_at(chart, "empty"), out);
        fputc('\n', out);
    } else {
        fprintf(out,
                "\\providecommand{\\lulldir}{.}\n\\includegraphics[width=\\linewidth,"
                "height=0.75\\textheight,keepaspectratio]{\\lulldir/%s.pdf}\n",
                stem);
    }
    bool has_lines = g_str_equal(text_at(chart, "kind"), "lines") && items_in(chart, "series");
    print_caption(chart, has_lines ? ON_LINES : "", out);
    fputs("\\end{figure}\n", out);
}

void print_latex_document(const GPtrArray *stems, FILE *out) {
    fputs("\\documentclass{article}\n\\usepackage{graphicx}\n"
          "\\addtolength{\\textwidth}{1.4in}\\addtolength{\\oddsidemargin}{-0.7in}\n"
          "\\begin{document}\n",
          out);
    /* LaTeX holds only so many floats that wait for a place. */
    for (guint i = 0; i < stems->len; i++)
        fprintf(out, "\\input{%s}%s\n", (char *)stems->pdata[i], i % 2 ? "\\clearpage" : "");
    fputs("\\end{document}\n", out);
}
