/* <linux/kfd_ioctl.h> asks for this header, which distributions install with libdrm instead. */
#include <libdrm/drm.h>
