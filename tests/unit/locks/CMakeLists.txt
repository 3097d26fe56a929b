# The check of the locks' order, which the sanitizer builds make on every path that they run.
hsalite_test_program(locks-order order.c ${PROJECT_SOURCE_DIR}/runtime/base/locks.c
  LIBRARIES test-support)
target_include_directories(locks-order PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(locks-order PRIVATE -UNDEBUG)
hsalite_host_test(order COMMAND locks-order)
