# The Python package, from its copy in the build tree.

hsalite_unsanitized_tests(. "Python is not built with the sanitizer")
hsalite_test_kernel(python kernels.hip OPTIONS -mprintf-kind=buffered)
hsalite_test_kernel(python-source source.hip OPTIONS -O0 -g)

set(python env PYTHONPATH=${PROJECT_BINARY_DIR}/lib/python3/dist-packages
  PYTHONDONTWRITEBYTECODE=1 ${PROJECT_SOURCE_DIR}/scripts/with-numpy)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

hsalite_host_test(headers COMMAND ${python} ${here}/test_headers.py)
hsalite_host_test(start COMMAND ${python} ${here}/test_start.py)
hsalite_gpu_test(launch COMMAND ${python} ${here}/test_launch.py)
hsalite_gpu_test(launch/checked COMMAND ${python} ${here}/test_launch.py Arrays TARGETS gfx1102
  NO_PROFILES SIMULATOR --check)
hsalite_gpu_test(debug COMMAND ${python} ${here}/test_debug.py NOT_IN linux-6.1 UNSAFE_ON_HARDWARE)
hsalite_gpu_test(source COMMAND ${python} ${here}/test_source.py NOT_IN linux-6.1
  UNSAFE_ON_HARDWARE)
