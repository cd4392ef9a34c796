import { changeTask } from "../model/tasks";
import type { Spec, Task } from "../model/types";
import { useEditor } from "../store";

export interface FormProps {
  task: Task;
  spec: Spec | undefined;
}

/** `typing` names the field, so that a run of keystrokes there is one step to undo. */
export function useTaskChange(id: string) {
  const edit = useEditor((state) => state.edit);
  return (change: Partial<Task>, typing?: string) =>
    edit((graph) => changeTask(graph, id, (task) => ({ ...task, ...change })), typing && `${id} ${typing}`);
}
