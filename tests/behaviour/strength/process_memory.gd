extends RefCounted
## Reads and caps the memory of this process. It needs Linux; elsewhere it reads 0 and caps nothing.

const MEGABYTE = 1 << 20


## In megabytes: "VmRSS" is what is in RAM, and "VmSize" the address space.
static func read(figure = "VmRSS"):
	var status = FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line = status.get_line()
		if line.begins_with(figure + ":"):
			return line.to_int() / 1024.0
	return 0.0


## Lets the address space grow by this many megabytes and no more. Gives whether the cap is on.
static func cap(room):
	return _limit(str(int(read("VmSize") + room) * MEGABYTE))


static func uncap():
	_limit("unlimited")


static func _limit(bytes):
	return OS.get_name() == "Linux" and OS.execute("prlimit", ["--pid", OS.get_process_id(), "--as=%s:" % bytes]) == 0
