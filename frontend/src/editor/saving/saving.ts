import { useMutation, useQueryClient } from "@tanstack/react-query";
import { App } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { ApiError } from "@/api/client";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { completeGraph } from "../model/reading";
import type { Version } from "../model/types";
import { createPipeline, readNewest, saveVersion } from "../queries";
import { graphOf, useEditorStore } from "../store";
import { useSavingText } from "./text";

export interface Saved {
  pipeline: number;
  version: number;
  runnable: boolean;
}

export interface SaveRequest {
  note?: string;
  /** Of a new pipeline. */
  name?: string;
  /** The version that the user chose to save on top of. */
  over?: number;
  /** What the save was for. */
  next?: (saved: Saved) => void;
}

export function useSaving(onCreated: (id: number) => void) {
  const t = useSavingText();
  const project = useProject().name;
  const store = useEditorStore();
  const queries = useQueryClient();
  const navigate = useNavigate();
  const { message } = App.useApp();
  const [conflict, setConflict] = useState<{ theirs: Version; request: SaveRequest }>();

  /** Null if someone else saved first. */
  async function send(request: SaveRequest): Promise<Saved | null> {
    const { name = "", note = "", over } = request;
    const { pipeline, base, markSaved } = store.getState();
    const graph = graphOf(store.getState());
    if (!pipeline) {
      const made = await createPipeline(project, { name, note, graph });
      store.setState({ pipeline: made });
      markSaved(made.latest.number, graph);
      onCreated(made.id);
      return { pipeline: made.id, version: made.latest.number, runnable: made.latest.runnable };
    }
    try {
      const { version } = await saveVersion(project, pipeline.id, { base_version: over ?? base, note, graph });
      markSaved(version.number, graph);
      setConflict(undefined);
      return { pipeline: pipeline.id, version: version.number, runnable: version.runnable };
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      setConflict({ theirs: (await readNewest(project, pipeline.id)).version, request });
      return null;
    }
  }

  const save = useMutation({
    mutationFn: send,
    onSuccess(saved, { next }) {
      void queries.invalidateQueries({ queryKey: ["pipelines"] });
      if (saved && next) next(saved);
      else if (saved) void message.success({ key: "save", content: t("saved", { version: saved.version }) });
    },
  });

  /** Shows a version that is now the newest. The work that it replaces is one undo away. */
  function adopt(version: Version) {
    const { edit, markSaved, pipeline, dirty } = store.getState();
    setConflict(undefined);
    if (!version.graph) return void (pipeline && navigate(paths.pipeline(project, pipeline.id)));
    const graph = completeGraph(version.graph);
    markSaved(version.number, graph);
    edit(() => graph);
    if (dirty) void message.info({ key: "save", content: t("adopted", { version: version.number }), duration: 6 });
  }

  return { save, conflict, adopt, keepEditing: () => setConflict(undefined) };
}
