/* <linux/kfd_ioctl.h> includes this header, which Debian lacks, and needs only these types. */
#include <linux/types.h>
