"""Gets a cross-encoder from the Hugging Face hub, and runs it on ONNX Runtime in a process of its own."""
