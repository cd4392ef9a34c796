"""The templates for language models.

`programs` runs on Cubeyard's interpreter and checks all that needs no model. It then becomes the task's own Python,
where `launching` gets the libraries and the model, and starts `working` once for each process. So all that those two
import must do with Python 3.10, and with no library but torch, Transformers, PEFT and what they bring.
"""
