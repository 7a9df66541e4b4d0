@tool
extends RefCounted
## What one test asserted, expected and logged, and from that, why it failed.

const ErrorLog := preload("res://harness/error_log.gd")
const MOST_FAILURES: int = 12

var title: String
var tolerates_errors: bool = false

var _log: ErrorLog
var _assertions: int = 0
var _failures: PackedStringArray = []
var _expectations: Array[Dictionary] = []
var _unexpected: Array[Dictionary] = []


func _init(test_title: String, error_log: ErrorLog) -> void:
	title = test_title
	_log = error_log


func count_assertion() -> void:
	_assertions += 1


func fail(reason: String) -> void:
	_failures.append(reason)


func expect(kind: ErrorLog.Kind, substring: String, count: int) -> void:
	_read_log()
	count_assertion()
	_expectations.append({"kind": kind, "substring": substring, "count": count, "seen": 0})


## Removes and returns the errors and warnings that nothing expected, so that they no longer fail the test.
func take_unexpected() -> PackedStringArray:
	_read_log()
	var texts: PackedStringArray = []
	for entry: Dictionary in _unexpected:
		texts.append(entry.text)
	_unexpected.clear()
	return texts


## Every reason why the test failed; none if it passed.
func close() -> PackedStringArray:
	_read_log()
	for wanted: Dictionary in _expectations:
		if wanted.seen != wanted.count:
			var noun: String = _noun(wanted.kind)
			fail('expected %d %s(s) with "%s", got %d' % [wanted.count, noun, wanted.substring, wanted.seen])
	if not tolerates_errors:
		for entry: Dictionary in _unexpected:
			fail("unexpected %s: %s" % [_noun(entry.kind), entry.text])
	if _assertions == 0 and _failures.is_empty():
		fail("the test asserts nothing")
	var shown: PackedStringArray = _failures.slice(0, MOST_FAILURES)
	if _failures.size() > MOST_FAILURES:
		shown.append("and %d more" % (_failures.size() - MOST_FAILURES))
	return shown


func _read_log() -> void:
	for entry: Dictionary in _log.take():
		if entry.kind == ErrorLog.Kind.FATAL:
			fail("script error or panic: " + entry.text)
		elif not _claim(entry):
			_unexpected.append(entry)


# The first matching expectation with room takes the entry. Failing that, the last matching one overflows.
func _claim(entry: Dictionary) -> bool:
	var taker: Dictionary = {}
	for wanted: Dictionary in _expectations:
		if wanted.kind == entry.kind and (wanted.substring.is_empty() or entry.text.contains(wanted.substring)):
			taker = wanted
			if wanted.seen < wanted.count:
				break
	if taker.is_empty():
		return false
	taker.seen += 1
	return true


func _noun(kind: ErrorLog.Kind) -> String:
	return "warning" if kind == ErrorLog.Kind.WARNING else "error"
