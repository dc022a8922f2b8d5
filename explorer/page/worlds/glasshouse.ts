// A model of the nursery's glasshouse. It is drawn only when the step changes or it is turned.
import {
  BoxGeometry,
  type BufferGeometry,
  Color,
  CylinderGeometry,
  DirectionalLight,
  DoubleSide,
  EdgesGeometry,
  ExtrudeGeometry,
  Group,
  HemisphereLight,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshLambertMaterial,
  type Object3D,
  PerspectiveCamera,
  Scene,
  Shape,
  SphereGeometry,
  Vector2,
  WebGLRenderer,
} from 'three'
import { OrbitControls } from 'three/addons/controls/OrbitControls.js'
import { VIABLE } from '../../../experiments/nursery/constants.ts'

/** Each from 0 to 1. */
export type Climate = Readonly<Record<'moisture' | 'valve' | 'shade' | 'rain' | 'heat', number>>

export interface Glasshouse {
  show(climate: Climate): void
  close(): void
}

type Part = (climate: Climate) => void
type Solid = Mesh<BufferGeometry, MeshLambertMaterial>
type Place = readonly [x: number, y: number, z: number]

const HOUSE = { length: 4.4, halfWidth: 1.4, eaves: 1.5, ridge: 2.4, bays: 4 }
const SOIL_HEIGHT = 0.42
const WATER = '#4b9fd5'
const RAINDROPS = 90

/** Null where the browser has no WebGL. */
export function openGlasshouse(canvas: HTMLCanvasElement): Glasshouse | null {
  const context = canvas.getContext('webgl2', { antialias: true, alpha: true })
  if (!context) return null
  const renderer = new WebGLRenderer({ canvas, context, alpha: true })
  const scene = new Scene().add(new HemisphereLight('#ffffff', '#8d8672', 1.7))
  const parts = [addSky, addHouse, addBed, addPipe].map((add) => add(scene))
  const camera = new PerspectiveCamera(28, 1)
  camera.position.set(6, 3.3, 8)
  const controls = Object.assign(new OrbitControls(camera, canvas), {
    enableZoom: false,
    enablePan: false,
    maxPolarAngle: 1.5,
  })
  controls.target.set(0, 0.92, 0)
  controls.update()
  const draw = (): void => renderer.render(scene, camera)
  controls.addEventListener('change', draw)
  const observer = new ResizeObserver(() => {
    renderer.setPixelRatio(devicePixelRatio)
    renderer.setSize(canvas.clientWidth, canvas.clientHeight, false)
    camera.aspect = canvas.clientWidth / canvas.clientHeight
    camera.updateProjectionMatrix()
    draw()
  })
  observer.observe(canvas)
  return {
    show(climate) {
      for (const update of parts) update(climate)
      draw()
    },
    close() {
      observer.disconnect()
      controls.dispose()
      renderer.dispose()
      renderer.forceContextLoss()
    },
  }
}

function solid(parent: Object3D, geometry: BufferGeometry, color: string, place: Place, opacity = 1): Solid {
  const isClear = opacity < 1
  const material = new MeshLambertMaterial({
    color,
    opacity,
    transparent: isClear,
    depthWrite: !isClear,
    side: DoubleSide,
  })
  const mesh = new Mesh(geometry, material)
  mesh.position.set(...place)
  parent.add(mesh)
  return mesh
}

/** The sun grows with the heat, and more drops fall in a heavier shower. */
function addSky(scene: Scene): Part {
  solid(scene, new CylinderGeometry(3.1, 3.1, 0.08, 64), '#a9b597', [0, -0.04, 0])
  const light = new DirectionalLight('#fff3dc')
  light.position.set(-2, 6, 4)
  scene.add(light)
  const sun = solid(scene, new SphereGeometry(0.3), '#000000', [-2.6, 2.5, 1.9])
  sun.material.emissive.set('#f0b548')
  const drop = new BoxGeometry(0.014, 0.22, 0.014)
  const drops = Array.from({ length: RAINDROPS }, (_, index) => {
    const [x, y, z] = [0.618, 0.755, 0.569].map((stride) => (index * stride) % 1)
    return solid(scene, drop, WATER, [5 * x! - 2.5, 0.7 + 2.4 * y!, 4 * z! - 2])
  })
  return ({ heat, rain, shade }) => {
    light.intensity = (0.5 + 1.5 * heat) * (1 - 0.5 * shade)
    sun.scale.setScalar(0.35 + heat)
    for (const [index, mesh] of drops.entries()) mesh.visible = index < rain * RAINDROPS
  }
}

function addHouse(scene: Scene): Part {
  const { length, halfWidth, eaves, ridge, bays } = HOUSE
  const corners = [
    [-halfWidth, 0],
    [halfWidth, 0],
    [halfWidth, eaves],
    [0, ridge],
    [-halfWidth, eaves],
  ]
  const gable = new Shape(corners.map((corner) => new Vector2(...corner)))
  const prism = (depth: number): BufferGeometry =>
    new ExtrudeGeometry(gable, { depth, bevelEnabled: false }).rotateY(Math.PI / 2)
  solid(scene, prism(length), '#cfe6ea', [-length / 2, 0.01, 0], 0.14)
  for (let bay = 0; bay < bays; bay++) {
    const frame = new LineSegments(
      new EdgesGeometry(prism(length / bays)),
      new LineBasicMaterial({ color: '#6f8487' }),
    )
    frame.position.set(length * (bay / bays - 0.5), 0.01, 0)
    scene.add(frame)
  }
  const cloth = solid(
    scene,
    new BoxGeometry(length - 0.2, 0.02, 2 * halfWidth - 0.2),
    '#2c4038',
    [0, eaves + 0.05, 0],
    0.45,
  )
  return ({ shade }) => {
    cloth.visible = shade > 0
  }
}

/** The soil darkens as it gets wet. Outside the viable range, the leaves droop and turn yellow. */
function addBed(scene: Scene): Part {
  solid(scene, new BoxGeometry(3.6, SOIL_HEIGHT - 0.04, 1.7), '#b08c62', [0, SOIL_HEIGHT / 2 - 0.02, 0])
  const soil = solid(scene, new BoxGeometry(3.44, 0.06, 1.54), '#000000', [0, SOIL_HEIGHT - 0.03, 0])
  const [stem, blade] = [
    new CylinderGeometry(0.015, 0.022, 0.56),
    new SphereGeometry(1, 10, 6).scale(0.17, 0.018, 0.075).translate(0.17, 0, 0),
  ]
  const leaves: Solid[] = []
  for (let index = 0; index < 10; index++) {
    const plant = new Group()
    plant.position.set(0.66 * (index >> 1) - 1.32, SOIL_HEIGHT, index % 2 ? 0.42 : -0.42)
    scene.add(plant)
    solid(plant, stem, '#5c7f3f', [0, 0.28, 0])
    for (let leaf = 0; leaf < 6; leaf++)
      leaves.push(solid(plant, blade, '#000000', [0, 0.18 + 0.075 * leaf, 0]))
  }
  return ({ moisture }) => {
    const stress = Math.min(1, 6 * Math.max(0, VIABLE.low - moisture, moisture - VIABLE.high))
    soil.material.color.set('#b99a6b').lerp(new Color('#21140b'), Math.sqrt(moisture))
    for (const [index, leaf] of leaves.entries()) {
      leaf.rotation.set(0, 2.4 * index, 0.5 - 1.5 * stress)
      leaf.material.color.set('#3f8f4a').lerp(new Color('#b39a3c'), stress)
    }
  }
}

/** The streams are as thick as the valve is open. */
function addPipe(scene: Scene): Part {
  const height = 1.2
  solid(scene, new CylinderGeometry(0.03, 0.03, 3.7).rotateZ(Math.PI / 2), '#8a949b', [0.15, height, 0])
  solid(scene, new CylinderGeometry(0.03, 0.03, height), '#8a949b', [2, height / 2, 0])
  const lever = solid(scene, new BoxGeometry(0.05, 0.05, 0.34), '#c2492f', [2, height + 0.05, 0])
  const jet = new CylinderGeometry(0.012, 0.05, height - SOIL_HEIGHT)
  const streams = [-1, -0.33, 0.33, 1].map((x) =>
    solid(scene, jet, WATER, [x, (height + SOIL_HEIGHT) / 2, 0], 0.75),
  )
  return ({ valve }) => {
    lever.rotation.y = (valve * Math.PI) / 2
    for (const stream of streams)
      Object.assign(stream, { visible: valve > 0 }).scale.set(0.3 + valve, 1, 0.3 + valve)
  }
}
