import { CloseOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { LabelName, ModelMark } from "../marks";
import type { Annotation } from "../queries";
import type { EditorProps } from "./editing";
import type { Passage, Span } from "./offsets";
import { useBenchText } from "./text";
import styles from "./workbench.module.css";

interface AnnotationListProps extends EditorProps {
  task: "boxes" | "spans";
  passage: Passage;
  onRemove: (index: number) => void;
}

export function AnnotationList(props: AnnotationListProps) {
  const [t, { task, passage, annotations, labelOf, selected, readOnly, onSelect, onRemove }] = [useBenchText(), props];
  function place({ box, span }: Annotation) {
    if (span) return passage.slice(span as Span);
    const [left, top, width, height] = box?.map(Math.round) ?? [];
    return `${left}, ${top} · ${width} × ${height}`;
  }
  return (
    <section>
      <h3>
        {t(task)} {annotations.length > 0 && `(${annotations.length})`}
      </h3>
      {!annotations.length && !readOnly && <p className="quiet">{t(`none.${task}`)}</p>}
      <ul className={styles.annotations} aria-label={t(task)}>
        {annotations.map((annotation, index) => (
          <li key={index}>
            <button aria-pressed={index === selected} onClick={() => onSelect(index === selected ? undefined : index)}>
              <LabelName label={labelOf(annotation)} />
              <ModelMark annotation={annotation} />
              <small className="truncate numeric">{place(annotation)}</small>
            </button>
            {!readOnly && (
              <Button
                type="text"
                size="small"
                icon={<CloseOutlined aria-hidden />}
                aria-label={t("keys.remove")}
                onClick={() => onRemove(index)}
              />
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
