/* A rules file that compiles only with the settings of the program that it is added to. */
#ifdef RULES_FILE
#include RULES_FILE
#endif
