# Writes the source of libhsa-runtime64.so.1: a placeholder for each name that LIBRARY exports under
# ROCR_1. The dynamic linker never uses the placeholders; the static one needs to see them.
execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " hsa_[a-z0-9_]+" functions "${symbols}")
set(source "#include <link.h>\nstruct r_debug _amdgpu_r_debug;\n")
foreach(name IN LISTS functions)
  string(APPEND source "void${name}(void);\nvoid${name}(void) { __builtin_trap(); }\n")
endforeach()
file(WRITE ${OUTPUT} "${source}")
