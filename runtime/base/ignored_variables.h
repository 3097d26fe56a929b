/* The variables of AMD's runtime that have no effect here. For hsa_init, under its lock. */
#ifndef HSALITE_RUNTIME_BASE_IGNORED_VARIABLES_H
#define HSALITE_RUNTIME_BASE_IGNORED_VARIABLES_H

/* One warning in the life of the process names those that are set. */
void warn_of_ignored_variables(void);

#endif
