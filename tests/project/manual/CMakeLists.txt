hsalite_unsanitized_tests(. "they are about the man pages, the completion and the docs")

hsalite_shell_tests(reference reference.sh)
if(TARGET hsalite-manual)
  hsalite_shell_tests(pages pages.sh ${PROJECT_BINARY_DIR})
  hsalite_shell_tests(completion completion.sh ${PROJECT_BINARY_DIR})
endif()
