hsalite_unsanitized_tests("^manual/" "they are about the man pages, the completion and the docs")

hsalite_shell_tests(manual/reference reference.sh)
if(TARGET hsalite-manual)
  hsalite_shell_tests(manual/pages pages.sh ${PROJECT_BINARY_DIR})
  hsalite_shell_tests(manual/completion completion.sh ${PROJECT_BINARY_DIR})
endif()
