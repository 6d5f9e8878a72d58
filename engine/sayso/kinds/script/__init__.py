"""Scripts: the Sense language, on a stack machine whose whole state is JSON.

source ──► parser ──► compiler ──► instructions ──► machine ──► needs: calls, questions, waits
"""
