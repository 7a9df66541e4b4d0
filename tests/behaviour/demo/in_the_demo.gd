extends ThrongTest
## The base of the tests that open the demo's main scene, in a view of its own.

var main
var view: SubViewport


func before_each():
	seed(1)
	view = make_view(Vector2i(1280, 720))
	main = load("res://demo/main.tscn").instantiate()
	view.add_child(main)
