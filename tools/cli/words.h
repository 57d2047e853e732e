/* Lists as people type or paste them: words between any white space and commas, perhaps after a byte order mark. */
#ifndef TOOLS_CLI_WORDS_H
#define TOOLS_CLI_WORDS_H

#include "tools/cli/output.h"

/* Takes the next word from `*list`, or returns false at its end. */
bool cli_next_word(const char **list, cli_text *word);

#endif
