/* What OpenMP lacks: device memory and events that processes share. See docs/interop.md.
 *
 * Every function may be called from any thread. A failure is a status, and ferry_last_error() describes it. A
 * failed call changes nothing, and sets its result handle to NULL. Only the program's first use of a device,
 * which may be one of these calls, can print a warning or, if it cannot reach FERRY_REMOTE, abort. `device`
 * is an OpenMP device number. A `timeout` is in seconds, from 0 to FERRY_FOREVER.
 */
#ifndef FERRY_FERRY_H
#define FERRY_FERRY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN: this is C */

#define FERRY_FOREVER 1e30

typedef enum ferry_status {
  FERRY_SUCCESS = 0,
  FERRY_ERROR_INVALID_ARGUMENT = 1,
  /* A name has 1 to 80 bytes, none of them a control character. */
  FERRY_ERROR_BAD_NAME = 2,
  FERRY_ERROR_NOT_FOUND = 3,
  FERRY_ERROR_EXISTS = 4,
  FERRY_ERROR_WRONG_SIZE = 5,
  FERRY_ERROR_WRONG_DEVICE = 6,
  FERRY_ERROR_TIMEOUT = 7,
  /* The creator has gone without publishing the buffer, or without giving the signal. */
  FERRY_ERROR_ABANDONED = 8,
  /* Another user holds the name, or the call is for the creator alone. */
  FERRY_ERROR_PERMISSION = 9,
  FERRY_ERROR_OUT_OF_MEMORY = 10,
  /* The driver or the system refused. */
  FERRY_ERROR_FAILED = 11
} ferry_status;

/* The cause of the calling thread's latest failure. The text lasts until the thread's next failure. */
const char *ferry_last_error(void);

/* Device memory that any number of one user's processes on this machine can hold. It and its name last until
 * the last of them has closed it, exited or been killed. */
typedef struct ferry_buffer_s *ferry_buffer;

/* The new memory is zero. With a NULL name it can be shared only by ferry_buffer_export. */
ferry_status ferry_buffer_create(const char *name, size_t size, int device, ferry_buffer *buffer);
/* Waits up to `timeout` for the name to exist. A `size` of 0 takes any. */
ferry_status ferry_buffer_open(const char *name, size_t size, int device, double timeout,
                               ferry_buffer *buffer);
/* Of processes that race, exactly one gets *created == 1. */
ferry_status ferry_buffer_open_or_create(const char *name, size_t size, int device, ferry_buffer *buffer,
                                         int *created);

/* For is_device_ptr, omp_target_memcpy and omp_target_associate_ptr. It differs from process to process. */
void *ferry_buffer_pointer(ferry_buffer buffer);
size_t ferry_buffer_size(ferry_buffer buffer);

/* The creator says that the contents are ready. Its work on them must have finished. */
ferry_status ferry_buffer_publish(ferry_buffer buffer);
ferry_status ferry_buffer_wait(ferry_buffer buffer, double timeout);

/* This process's work on the memory must have finished. Closing NULL does nothing. */
ferry_status ferry_buffer_close(ferry_buffer buffer);

/* A new file descriptor, for the caller to close, and the size of the whole allocation behind it. On a GPU it
 * is for cuMemImportFromShareableHandle; on the CPU device, for mmap. */
ferry_status ferry_buffer_export(ferry_buffer buffer, int *descriptor, size_t *allocation_size);
/* Takes such a descriptor, which stays the caller's. Copies are checked against `size`. */
ferry_status ferry_buffer_import(int descriptor, size_t size, int device, ferry_buffer *buffer);

/* A count of signals, which its creator gives and any holder can wait for. Names work as for buffers, but are
 * separate from theirs. `interop` is an omp_interop_t of the event's device, whose stream then does the
 * signalling or the waiting; with omp_interop_none, the calling thread does. */
typedef struct ferry_event_s *ferry_event;

ferry_status ferry_event_create(const char *name, int device, ferry_event *event);
ferry_status ferry_event_open(const char *name, int device, double timeout, ferry_event *event);
/* Adds one to the count, after the work that is in the stream now. */
ferry_status ferry_event_signal(ferry_event event, void *interop);
/* Holds the stream's later work until the count reaches `count`. The calling thread waits, up to `timeout`,
 * only until the creator has made that many calls of ferry_event_signal. */
ferry_status ferry_event_wait(ferry_event event, uint64_t count, void *interop, double timeout);
/* Waits for this process's signals and waits that are still in streams. Closing NULL does nothing. */
ferry_status ferry_event_close(ferry_event event);

/* NOLINTEND */

#ifdef __cplusplus
}
#endif

#endif
