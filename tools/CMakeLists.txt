add_executable(hsalite-command
  arguments.c files.c gpus.c main.c messages.c options.c report.c
  commands/exec.c commands/info.c commands/run.c)
# The library keeps its loader to itself, so the command has a copy of its own.
target_link_libraries(hsalite-command PRIVATE hsalite hsalite-loader m)
set_target_properties(hsalite-command PROPERTIES OUTPUT_NAME hsalite
  INSTALL_RPATH $ORIGIN/../lib BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(hsalite-command hsa-runtime64) # for `hsalite exec`
