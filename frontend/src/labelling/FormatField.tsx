import { Form, Segmented } from "antd";
import { useState } from "react";
import type { Format, Labelling } from "./queries";
import { useText } from "./text";

const NAMES: Record<Format, string> = { coco: "COCO", yolo: "YOLO", csv: "CSV", "label-studio": "Label Studio" };

/** A choice among the formats that can hold a labelling project's labels. */
export function useFormatField({ formats }: Labelling) {
  const label = useText()("format");
  const [format, setFormat] = useState(formats[0] ?? "csv");
  const options = formats.map((value) => ({ value, label: NAMES[value] }));
  const field = (
    <Form.Item label={label}>
      <Segmented block aria-label={label} value={format} options={options} onChange={setFormat} />
    </Form.Item>
  );
  return { format, field };
}
